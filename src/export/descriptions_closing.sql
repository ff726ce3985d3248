
-- In the descriptions that were already there, replace our part, or remove it if it is outdated.
DECLARE described CURSOR LOCAL STATIC FOR
    SELECT schema_name, kind, table_name, column_name, ISNULL(written, N''), ours
    FROM @described
    WHERE ours IS NOT NULL OR (in_build = 1 AND CHARINDEX(N'[schemagloss]', written) > 0);
OPEN described;
FETCH NEXT FROM described INTO @schema, @kind, @table, @column, @written, @ours;
WHILE @@FETCH_STATUS = 0
BEGIN
    SET @level = CASE WHEN @column IS NOT NULL THEN 'COLUMN' END;
    SET @start = CHARINDEX(N'[schemagloss]', @written);
    SET @end = CHARINDEX(N'[/schemagloss]', @written + N'[/schemagloss]', @start) + LEN(N'[/schemagloss]');
    IF @start > 0 SET @written = RTRIM(LEFT(@written, @start - 1)) + SUBSTRING(@written, @end, 3750);
    IF DATALENGTH(LTRIM(@written + N' ' + @ours)) > 7500
    BEGIN
        PRINT N'No room beside the description of ' + @schema + N'.' + @table + ISNULL(N'.' + @column, N'');
        SET @ours = NULL;
    END;
    SET @value = LTRIM(@written + ISNULL(N' ' + @ours, N''));
    IF @value = N''
        EXEC sp_dropextendedproperty N'MS_Description', N'SCHEMA', @schema, @kind, @table, @level, @column;
    ELSE
        EXEC sp_updateextendedproperty N'MS_Description', @value, N'SCHEMA', @schema, @kind, @table, @level, @column;
    FETCH NEXT FROM described INTO @schema, @kind, @table, @column, @written, @ours;
END;
CLOSE described;
DEALLOCATE described;
