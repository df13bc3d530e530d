"""Checks, vote aggregation, statistics and ranking: functions on values, with no I/O."""
