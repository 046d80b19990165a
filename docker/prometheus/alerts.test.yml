# promtool test rules docker/prometheus/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: only the loss of the last replica pages
    interval: 1m
    input_series:
      - {series: 'up{job="sectorwire",instance="a"}', values: 0x20}
      - {series: 'up{job="sectorwire",instance="b"}', values: 1x10 0x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: SectorwireDown}
      - eval_time: 15m
        alertname: SectorwireDown
        exp_alerts:
          - exp_labels: {job: sectorwire, severity: page}
            exp_annotations:
              summary: No replica of sectorwire answers.
              runbook: docs/runbook.md#sectorwiredown

  - name: a loop that stops turning pages
    interval: 1m
    input_series:
      - {series: 'sectorwire_last_step_timestamp_seconds{job="sectorwire",instance="a"}', values: 0+60x5 300x15}
      - {series: 'sectorwire_last_step_timestamp_seconds{job="sectorwire",instance="b"}', values: 0+60x20}
    alert_rule_test:
      - {eval_time: 6m, alertname: SectorwireLoopStalled}
      - eval_time: 12m
        alertname: SectorwireLoopStalled
        exp_alerts:
          - exp_labels: {job: sectorwire, severity: page, instance: a}
            exp_annotations:
              summary: The loop of a is not turning.
              runbook: docs/runbook.md#sectorwireloopstalled

  - name: a short outage is quiet, and a long one pages
    interval: 1m
    input_series:
      - {series: 'sectorwire_dependency_up{job="sectorwire",instance="a",dependency="database"}', values: 1 0 1 1 0x10}
    alert_rule_test:
      - {eval_time: 3m, alertname: SectorwireDependencyDown}
      - eval_time: 8m
        alertname: SectorwireDependencyDown
        exp_alerts:
          - exp_labels: {job: sectorwire, severity: page, dependency: database}
            exp_annotations:
              summary: A replica is waiting for database.
              runbook: docs/runbook.md#sectorwiredependencydown

  - name: lag that grows over all replicas pages
    interval: 1m
    input_series:
      - {series: 'sectorwire_kafka_lag_messages{job="sectorwire",instance="a",partition="0"}', values: 0+100x30}
      - {series: 'sectorwire_kafka_lag_messages{job="sectorwire",instance="b",partition="1"}', values: 0+100x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: SectorwireLagGrowing}
      - eval_time: 20m
        alertname: SectorwireLagGrowing
        exp_alerts:
          - exp_labels: {job: sectorwire, severity: page}
            exp_annotations:
              summary: 4000 messages are waiting, and the backlog is not shrinking.
              runbook: docs/runbook.md#sectorwirelaggrowing

  - name: a backlog that is being worked off is quiet
    interval: 1m
    input_series:
      - {series: 'sectorwire_kafka_lag_messages{job="sectorwire",instance="a",partition="0"}', values: 900000-10000x40}
    alert_rule_test:
      - {eval_time: 12m, alertname: SectorwireLagGrowing}
      - {eval_time: 30m, alertname: SectorwireLagGrowing}

  - name: an idle replica is quiet, and a silent topic pages
    interval: 1m
    input_series:
      - {series: 'sectorwire_last_message_timestamp_seconds{job="sectorwire",instance="a"}', values: 0x160}
      - {series: 'sectorwire_last_message_timestamp_seconds{job="sectorwire",instance="b"}', values: 0+60x80 4800x80}
    alert_rule_test:
      - {eval_time: 100m, alertname: SectorwireTopicSilent}
      - eval_time: 150m
        alertname: SectorwireTopicSilent
        exp_alerts:
          - exp_labels: {job: sectorwire, severity: page}
            exp_annotations:
              summary: No message has come for over an hour.
              runbook: docs/runbook.md#sectorwiretopicsilent

  - name: a trickle of rejects is quiet, and a surge pages
    interval: 1m
    input_series:
      - {series: 'sectorwire_messages_total{job="sectorwire",instance="a"}', values: 0+100x60}
      - {series: 'sectorwire_rejects_total{job="sectorwire",instance="a",cause="syntax"}', values: 0+1x20 70+50x39}
    alert_rule_test:
      - {eval_time: 20m, alertname: SectorwireRejectSurge}
      - eval_time: 50m
        alertname: SectorwireRejectSurge
        exp_alerts:
          - exp_labels: {job: sectorwire, severity: page}
            exp_annotations:
              summary: 50% of messages cannot be read.
              runbook: docs/runbook.md#sectorwirerejectsurge

  - name: two rejects on a quiet night are no surge
    interval: 1m
    input_series:
      - {series: 'sectorwire_messages_total{job="sectorwire",instance="a"}', values: 0x5 2x20}
      - {series: 'sectorwire_rejects_total{job="sectorwire",instance="a",cause="syntax"}', values: 0x5 2x20}
    alert_rule_test:
      - {eval_time: 15m, alertname: SectorwireRejectSurge}

  - name: a gap found at the start pages for half an hour
    interval: 1m
    input_series:
      - {series: 'sectorwire_kafka_expired_messages_total{job="sectorwire",instance="a"}', values: 7x60}
      - {series: 'process_start_time_seconds{job="sectorwire",instance="a"}', values: 0x60}
    alert_rule_test:
      - {eval_time: 45m, alertname: SectorwireMessagesLost}
      - eval_time: 5m
        alertname: SectorwireMessagesLost
        exp_alerts:
          - exp_labels: {job: sectorwire, severity: page, instance: a}
            exp_annotations:
              summary: Kafka deleted messages before they were read.
              runbook: docs/runbook.md#sectorwiremessageslost

  - name: a gap found later pages
    interval: 1m
    input_series:
      - {series: 'sectorwire_kafka_expired_messages_total{job="sectorwire",instance="a"}', values: 0x50 7x10}
      - {series: 'process_start_time_seconds{job="sectorwire",instance="a"}', values: 0x60}
    alert_rule_test:
      - {eval_time: 45m, alertname: SectorwireMessagesLost}
      - eval_time: 55m
        alertname: SectorwireMessagesLost
        exp_alerts:
          - exp_labels: {job: sectorwire, severity: page, instance: a}
            exp_annotations:
              summary: Kafka deleted messages before they were read.
              runbook: docs/runbook.md#sectorwiremessageslost

  - name: lasting drift makes a ticket
    interval: 1m
    input_series:
      - {series: 'sectorwire_drift_lasting_events{job="sectorwire",instance="a"}', values: 0x5 1x5}
    alert_rule_test:
      - {eval_time: 4m, alertname: SectorwireDrift}
      - eval_time: 8m
        alertname: SectorwireDrift
        exp_alerts:
          - exp_labels: {job: sectorwire, severity: ticket}
            exp_annotations:
              summary: The news has changed, for too long to be a burst.
              runbook: docs/runbook.md#sectorwiredrift

  - name: an hour's need for labels makes a ticket
    interval: 1m
    input_series:
      - {series: 'sectorwire_labels_needed{job="sectorwire",instance="a"}', values: 1x70}
    alert_rule_test:
      - {eval_time: 30m, alertname: SectorwireLabelsNeeded}
      - eval_time: 65m
        alertname: SectorwireLabelsNeeded
        exp_alerts:
          - exp_labels: {job: sectorwire, severity: ticket}
            exp_annotations:
              summary: The model cannot improve until people label some articles.
              runbook: docs/runbook.md#sectorwirelabelsneeded

  - name: a second refusal makes a ticket, until a model is promoted
    interval: 1m
    input_series:
      - {series: 'sectorwire_rebuilds_total{job="sectorwire",instance="a",outcome="refused"}', values: 4x9 5x9 6x20}
      - {series: 'sectorwire_rebuilds_total{job="sectorwire",instance="a",outcome="promoted"}', values: 3x29 4x10}
    alert_rule_test:
      - {eval_time: 15m, alertname: SectorwireGateRefusals}
      - {eval_time: 35m, alertname: SectorwireGateRefusals}
      - eval_time: 25m
        alertname: SectorwireGateRefusals
        exp_alerts:
          - exp_labels: {job: sectorwire, severity: ticket}
            exp_annotations:
              summary: The gate keeps refusing new models.
              runbook: docs/runbook.md#sectorwiregaterefusals

  - name: a change of monitor is no failure, and a new failure is
    interval: 1m
    input_series:
      - {series: 'sectorwire_rebuilds_total{job="sectorwire",instance="a",outcome="failed"}', values: 2x10 stale}
      - {series: 'sectorwire_rebuilds_total{job="sectorwire",instance="b",outcome="failed"}', values: _x12 2x10 3x10}
    alert_rule_test:
      - {eval_time: 20m, alertname: SectorwireRebuildFailed}
      - eval_time: 30m
        alertname: SectorwireRebuildFailed
        exp_alerts:
          - exp_labels: {job: sectorwire, severity: ticket}
            exp_annotations:
              summary: A rebuild failed.
              runbook: docs/runbook.md#sectorwirerebuildfailed

  - name: a swap is quiet, and a replica left behind makes a ticket
    interval: 1m
    input_series:
      - {series: 'sectorwire_model_version{job="sectorwire",instance="a"}', values: 1 2x9 3x10}
      - {series: 'sectorwire_model_version{job="sectorwire",instance="b"}', values: 1 1 2x20}
    alert_rule_test:
      - {eval_time: 8m, alertname: SectorwireModelNotLoaded}
      - eval_time: 18m
        alertname: SectorwireModelNotLoaded
        exp_alerts:
          - exp_labels: {job: sectorwire, severity: ticket}
            exp_annotations:
              summary: A replica is not serving the promoted model.
              runbook: docs/runbook.md#sectorwiremodelnotloaded
