\echo Use "CREATE EXTENSION wordfilter" to load this file. \quit

