-- Adds the meanings that schemagloss found to MS_Description. It can be run again at any time:
-- it changes only the text between [schemagloss] and [/schemagloss], and keeps what people wrote.
SET NOCOUNT ON;

DECLARE @schema sysname, @kind varchar(5), @table sysname, @level varchar(6), @column sysname,
    @value nvarchar(3750), @written nvarchar(max), @ours nvarchar(max), @start int, @end int;
DECLARE @described TABLE (
    schema_name sysname, kind varchar(5), table_name sysname, column_name sysname NULL,
    written nvarchar(max) NULL, ours nvarchar(max) NULL, in_build bit NULL
);

INSERT INTO @described (schema_name, kind, table_name, column_name, written)
SELECT s.name, CASE o.type WHEN 'V' THEN 'VIEW' ELSE 'TABLE' END, o.name, c.name, CAST(p.value AS nvarchar(max))
FROM sys.extended_properties AS p
JOIN sys.objects AS o ON o.object_id = p.major_id
JOIN sys.schemas AS s ON s.schema_id = o.schema_id
LEFT JOIN sys.columns AS c ON c.object_id = p.major_id AND c.column_id = p.minor_id
WHERE p.class = 1 AND p.name = N'MS_Description' AND o.type IN ('U', 'V');
