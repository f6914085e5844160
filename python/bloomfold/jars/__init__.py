"""The build puts one jar here for each line of Spark."""
