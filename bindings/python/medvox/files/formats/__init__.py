"""Reading each file format into voxels and their geometry. Private: use `medvox.files`."""
