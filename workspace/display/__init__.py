"""An item as safe HTML: `html` has the pieces, and `screens` lays them out for each task."""
