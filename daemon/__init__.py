"""All input and output: feeds, the store, the service loop, retraining, HTTP and the CLI."""
