\echo Use "ALTER EXTENSION wordfilter UPDATE" to load this file. \quit

