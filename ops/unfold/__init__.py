"""im2col, which unfolds windows into matrix rows, and col2im, which folds a product back."""
