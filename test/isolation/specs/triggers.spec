# The triggers, retag and recensor, while another session deletes people or edits articles.

setup {
  CREATE TABLE people (id int PRIMARY KEY, name text);
  INSERT INTO people VALUES (1, 'Ann Lee'), (2, 'Bob Ray');
  CREATE TABLE articles (id int PRIMARY KEY, body text);
  INSERT INTO articles VALUES (1, 'Cy Young, shit'), (2, 'nobody');
  CREATE TABLE links (
    article_id int REFERENCES articles, person_id int REFERENCES people ON DELETE CASCADE, origin text,
    PRIMARY KEY (article_id, person_id));
  DO $$ BEGIN
    PERFORM wordfilter.register('people', 'name');
    PERFORM wordfilter.auto_tag('articles', 'body', 'links', 'people', origin_column => 'origin');
    PERFORM wordfilter.auto_censor('articles', 'body');
  END $$;
}
teardown { DROP TABLE links, articles, people; }

session editor
step begin { BEGIN; }
step delete_ann { DELETE FROM people WHERE id = 1; }
step add_cy { INSERT INTO people VALUES (3, 'Cy Young'); }
step add_di { INSERT INTO people VALUES (4, 'Di Fox'); }
step edit_1 { UPDATE articles SET body = 'Di Fox, bitch' WHERE id = 1; }
step edit_2 { UPDATE articles SET body = 'Bob Ray' WHERE id = 2; }
step touch_1 { UPDATE articles SET id = id WHERE id = 1; }
step confirm { UPDATE links SET origin = 'editor'; }
step commit { COMMIT; }
step rollback { ROLLBACK; }

session writer
step hold { BEGIN; }
step insert { INSERT INTO articles VALUES (3, 'Ann Lee, Bob Ray'); }
step update { UPDATE articles SET body = 'Ann Lee, Bob Ray' WHERE id = 1; }
step release { COMMIT; }
step retag { CALL wordfilter.retag('articles', prune => true); }
step recensor { CALL wordfilter.recensor('articles'); }
step links { SELECT * FROM links ORDER BY 1, 2; }
step texts { SELECT * FROM articles ORDER BY 1; }

# A person who is being deleted fails no article, and is linked if the deletion is rolled back.
permutation begin delete_ann insert commit links
permutation begin delete_ann insert rollback links
permutation begin delete_ann update commit links
permutation hold insert delete_ann release links

# retag waits only for an article whose links it would change, and then sees what the edit saw.
permutation add_cy begin edit_2 retag commit links
permutation add_cy begin add_di edit_1 retag commit links

# A link that an editor is confirming stays.
permutation add_cy retag begin confirm update commit links

# recensor overwrites no edit, and misses no row that is being updated.
permutation begin edit_1 recensor commit texts
permutation begin touch_1 edit_2 recensor commit texts
