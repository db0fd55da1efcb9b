-- Describes each of the extension's objects, without OIDs.
CREATE TEMP VIEW members AS
SELECT classid, objid, pg_describe_object(classid, objid, 0) AS name FROM pg_depend
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'wordfilter');

SELECT extversion, extconfig::regclass[], extcondition FROM pg_extension WHERE extname = 'wordfilter';
SELECT name, (SELECT description FROM pg_description WHERE (classoid, objoid, objsubid) = (classid, objid, 0)),
       (SELECT initprivs FROM pg_init_privs WHERE (classoid, objoid, objsubid) = (classid, objid, 0)),
       ARRAY(SELECT DISTINCT pg_describe_object(refclassid, refobjid, refobjsubid) FROM pg_depend AS d
             WHERE (d.classid, d.objid) = (members.classid, members.objid) ORDER BY 1)
FROM members ORDER BY name;
SELECT pg_get_functiondef(oid), proargmodes, proallargtypes::regtype[] FROM members JOIN pg_proc ON oid = objid
WHERE classid = pg_proc.tableoid AND prokind <> 'a' ORDER BY name;
SELECT name, relreplident, relrowsecurity, pg_get_viewdef(oid),
       ARRAY(SELECT (attname, format_type(atttypid, atttypmod), attnotnull, pg_get_expr(adbin, adrelid))::text
             FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
             WHERE attrelid = objid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
       ARRAY(SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = objid ORDER BY 1),
       ARRAY(SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = objid ORDER BY 1),
       ARRAY(SELECT (pg_get_triggerdef(oid), tgenabled)::text FROM pg_trigger WHERE tgrelid = objid ORDER BY 1)
FROM members JOIN pg_class ON oid = objid WHERE classid = pg_class.tableoid ORDER BY name;
SELECT evtname, evtevent, evtfoid::regproc, evtenabled, evttags FROM pg_event_trigger ORDER BY evtname;
