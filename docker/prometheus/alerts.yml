# `page` means that labels are late or being lost now. `ticket` can wait for the working day.
# Each runbook link is a path in the repository: put the address of your copy before it.
groups:
  - name: sectorwire-service
    rules:
      - alert: SectorwireDown
        expr: max by (job) (up{job=~"sectorwire.*"}) == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No replica of {{ $labels.job }} answers.
          runbook: docs/runbook.md#sectorwiredown

      - alert: SectorwireLoopStalled
        expr: time() - max by (job, instance) (sectorwire_last_step_timestamp_seconds) > 120
        for: 2m
        labels: {severity: page}
        annotations:
          summary: The loop of {{ $labels.instance }} is not turning.
          runbook: docs/runbook.md#sectorwireloopstalled

      - alert: SectorwireDependencyDown
        expr: min by (job, dependency) (sectorwire_dependency_up) == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: A replica is waiting for {{ $labels.dependency }}.
          runbook: docs/runbook.md#sectorwiredependencydown

      - alert: SectorwireLagGrowing
        expr: |
          sum by (job) (sectorwire_kafka_lag_messages) > 1000
          unless sum by (job) (sectorwire_kafka_lag_messages) < sum by (job) (sectorwire_kafka_lag_messages offset 5m)
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "{{ $value }} messages are waiting, and the backlog is not shrinking."
          runbook: docs/runbook.md#sectorwirelaggrowing

      - alert: SectorwireTopicSilent
        expr: time() - max by (job) (sectorwire_last_message_timestamp_seconds) > 3600
        for: 5m
        labels: {severity: page}
        annotations:
          summary: No message has come for over an hour.
          runbook: docs/runbook.md#sectorwiretopicsilent

      - alert: SectorwireRejectSurge
        expr: |
          sum by (job) (increase(sectorwire_rejects_total[15m])) / sum by (job) (increase(sectorwire_messages_total[15m])) > 0.05
          and sum by (job) (increase(sectorwire_rejects_total[15m])) > 10
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $value | humanizePercentage }} of messages cannot be read."
          runbook: docs/runbook.md#sectorwirerejectsurge

      # A replica finds the gap as it starts, often before its first scrape, where `increase` would see no rise.
      - alert: SectorwireMessagesLost
        expr: |
          increase(sectorwire_kafka_expired_messages_total[30m]) > 0
          or (sectorwire_kafka_expired_messages_total > 0 and time() - process_start_time_seconds < 1800)
        labels: {severity: page}
        annotations:
          summary: Kafka deleted messages before they were read.
          runbook: docs/runbook.md#sectorwiremessageslost

  - name: sectorwire-model
    rules:
      - alert: SectorwireDrift
        expr: sum by (job) (sectorwire_drift_lasting_events) > 0
        labels: {severity: ticket}
        annotations:
          summary: The news has changed, for too long to be a burst.
          runbook: docs/runbook.md#sectorwiredrift

      - alert: SectorwireLabelsNeeded
        expr: sum by (job) (sectorwire_labels_needed) > 0
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: The model cannot improve until people label some articles.
          runbook: docs/runbook.md#sectorwirelabelsneeded

      # These totals come from the database, so they move between replicas with the monitor. Hence the subqueries.
      - alert: SectorwireGateRefusals
        expr: |
          changes(max by (job) (sectorwire_rebuilds_total{outcome="refused"})[3d:1m]) >= 2
          and changes(max by (job) (sectorwire_rebuilds_total{outcome="promoted"})[3d:1m]) == 0
        labels: {severity: ticket}
        annotations:
          summary: The gate keeps refusing new models.
          runbook: docs/runbook.md#sectorwiregaterefusals

      - alert: SectorwireRebuildFailed
        expr: changes(max by (job) (sectorwire_rebuilds_total{outcome="failed"})[6h:1m]) > 0
        labels: {severity: ticket}
        annotations:
          summary: A rebuild failed.
          runbook: docs/runbook.md#sectorwirerebuildfailed

      - alert: SectorwireModelNotLoaded
        expr: |
          sum by (job) (increase(sectorwire_model_load_failures_total[1h])) > 0
          or min by (job) (sectorwire_model_version) < max by (job) (sectorwire_model_version)
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: A replica is not serving the promoted model.
          runbook: docs/runbook.md#sectorwiremodelnotloaded
