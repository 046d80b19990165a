"""Drift detection, quality estimates, the rebuild policy and metric definitions. No SQL or Kafka."""
