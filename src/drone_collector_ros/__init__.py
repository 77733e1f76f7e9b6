"""The collector: from one drawn box, with a drone or any camera, to a dataset."""
