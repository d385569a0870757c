"""Pure functions that read shell lines, command output and words. Nothing here touches the store or the disk."""
