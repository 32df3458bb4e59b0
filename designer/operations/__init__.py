"""What it takes to keep a server running: alerts, retention, backups, health, metrics, logs and proxies."""
