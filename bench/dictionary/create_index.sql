CALL measure('create index', 'CREATE INDEX by_name ON plain (name COLLATE "C")');
DROP INDEX by_name;
