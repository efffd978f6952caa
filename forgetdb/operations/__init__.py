"""One module for each thing that a client does. They put the layers below together, and hold the transactions."""
