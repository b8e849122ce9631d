"""What the end-to-end tests share: control planes, an API client and a plugin runner."""
