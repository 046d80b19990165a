"""The daemon: its loop, and what runs around it."""
