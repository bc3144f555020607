"""Operations that are about lanes: concat, conv3x3 and binarize."""
