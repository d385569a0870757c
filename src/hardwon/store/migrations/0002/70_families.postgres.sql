-- Numbers the index's families, so that writers in different projects need not wait for each other's.
CREATE SEQUENCE search_families;
