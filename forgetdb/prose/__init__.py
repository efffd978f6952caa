"""How likely a sentence is to be about a person, by a small trained model; pure."""
