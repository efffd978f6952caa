"""The places where records live, and what the core may ask of them."""
