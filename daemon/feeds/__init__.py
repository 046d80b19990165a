"""Where articles come from: Kafka, files, and the formats that both carry."""
