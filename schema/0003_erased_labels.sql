-- The keyed hashes of a row's erased source labels, by which those sources can still be forgotten.
ALTER TABLE forgetdb.triplets ADD COLUMN erased_labels text[] NOT NULL DEFAULT '{}';
ALTER TABLE forgetdb.triplets ALTER erased_labels SET STATISTICS 0;
