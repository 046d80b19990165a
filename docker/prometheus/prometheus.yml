global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# The rules take each job for one installation, and know the job of a replica that is down by its name's start.
scrape_configs:
  - job_name: sectorwire
    static_configs:
      - targets: ["sectorwire:8750"]
