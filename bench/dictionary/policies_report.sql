SELECT format('| %s, under a policy that reads a %s | %s |', measure, policy,
              ratio(what || ' by_' || policy, what || ' no_policy'))
FROM (VALUES ('insert', 'INSERT with auto_tag'), ('client', 'One find_name_ids from a client'),
             ('call', 'One find_name_ids in the server'),
             ('scan', 'Each of 200 in one statement')) measures (what, measure),
     unnest('{setting,function,membership}'::text[]) policy
ORDER BY measure;
