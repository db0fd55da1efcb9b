LOAD 'wordfilter';
