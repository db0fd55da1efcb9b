-- The library's loading counts as part of the first call.
CALL measure('warm-up', 'SELECT 1');
CALL measure('connection first', format('SELECT count(*) FROM find_names(%L, ''people'')', :'article'));
CALL measure('connection second', format('SELECT count(*) FROM find_names(%L, ''people'')', :'article'));
