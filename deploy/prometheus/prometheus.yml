# For docker-compose.yml. Elsewhere, list every process's --metrics-listen address under one job named flashsale.
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: flashsale
    static_configs:
      - targets: ["serve:9464"]
