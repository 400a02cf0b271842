"""The registry: sources in, validated snapshots out."""
