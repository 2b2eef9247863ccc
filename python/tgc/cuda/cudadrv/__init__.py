"""What stands for the driver: the device, its memory, streams and events."""
