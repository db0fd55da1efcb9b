-- src/pg/ddl/event_triggers.cpp handles these triggers. They come last, so that they do not fire for the script itself.

CREATE EVENT TRIGGER wordfilter_command_start ON ddl_command_start EXECUTE FUNCTION wordfilter.on_ddl();
ALTER EVENT TRIGGER wordfilter_command_start ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER wordfilter_command_start IS 'removes what would outlive a dropped object';

CREATE EVENT TRIGGER wordfilter_command_end ON ddl_command_end EXECUTE FUNCTION wordfilter.on_ddl();
ALTER EVENT TRIGGER wordfilter_command_end ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER wordfilter_command_end IS 'keeps dictionaries and triggers in step with their tables';

CREATE EVENT TRIGGER wordfilter_drop ON sql_drop EXECUTE FUNCTION wordfilter.on_ddl();
ALTER EVENT TRIGGER wordfilter_drop ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER wordfilter_drop IS 'tidies up after dropped dictionaries and triggers';
