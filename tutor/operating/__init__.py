"""What the operator's commands do: starting a site, keeping its worker up, and backups."""
