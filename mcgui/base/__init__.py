"""What everything else stands on: errors, arrays, number formats, random streams, blocks and threads."""
