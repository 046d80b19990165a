"""Text in, scored sectors out, and training. No SQL, Kafka or metrics."""
