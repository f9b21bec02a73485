apiVersion: 1
providers:
  - name: flashsale
    type: file
    options: { path: /etc/grafana/provisioning/dashboards }
