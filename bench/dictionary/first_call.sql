CALL measure('first call', format('SELECT count(*) FROM find_names(%L, ''people'')', :'article'));
