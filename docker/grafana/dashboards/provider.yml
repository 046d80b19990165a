apiVersion: 1
providers:
  - name: sectorwire
    type: file
    options: {path: /etc/grafana/provisioning/dashboards}
