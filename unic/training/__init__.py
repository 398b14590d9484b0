"""The one gradient loop, and its batches."""
