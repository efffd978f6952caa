-- What users declared: following `path` from a subject leads to its `relation`.
CREATE TABLE forgetdb.rules (
    namespace text   NOT NULL,
    digest    uuid   NOT NULL,
    relation  text   NOT NULL,
    path      text[] NOT NULL,
    PRIMARY KEY (namespace, digest)
);

ALTER TABLE forgetdb.rules
    ALTER namespace SET STATISTICS 0, ALTER digest SET STATISTICS 0, ALTER relation SET STATISTICS 0,
    ALTER path SET STATISTICS 0;
