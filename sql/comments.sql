-- Every object that the extension declares has a comment. Those that come with another one need none:
-- a table's row type and sequences, and a type's array.
SELECT pg_describe_object(classid, objid, 0) AS uncommented
FROM pg_depend AS member
WHERE deptype = 'e'
  AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'wordfilter')
  AND NOT EXISTS (SELECT FROM pg_description WHERE (classoid, objoid, objsubid) = (member.classid, member.objid, 0))
  AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid) = (member.classid, member.objid) AND deptype IN ('i', 'a'))
ORDER BY 1;
