"""The hubs: what each is, and the links that flash it and fetch its logs."""
