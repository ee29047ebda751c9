"""Each family turns a setting into a trial."""
