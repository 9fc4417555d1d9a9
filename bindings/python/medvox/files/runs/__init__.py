"""Running a job on each case of a dataset, and saving the results. Private: use `medvox.files`."""
