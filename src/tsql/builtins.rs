//! The functions and views that SQL Server has of its own.

use super::Name;
use crate::model::is_among;

/// The views that SQL Server keeps for old code, which need no schema.
const OLD_SYSTEM_VIEWS: &str = "syscharsets syscolumns syscomments sysconfigures sysconstraints \
    sysdatabases sysdepends sysfilegroups sysfiles sysforeignkeys sysfulltextcatalogs sysindexes \
    sysindexkeys syslanguages syslogins sysmembers sysmessages sysobjects syspermissions \
    sysprocesses sysprotects sysreferences sysservers systypes sysusers";

/// Those whose names someone might give to a function of their own.
const SCALAR_FUNCTIONS: &str = "ABS ACOS APP_NAME ASCII ASIN ATAN ATN2 AVG BASE64_DECODE \
    BASE64_ENCODE BINARY_CHECKSUM BIT_COUNT CAST CEILING CHAR CHARINDEX CHECKSUM CHOOSE COALESCE \
    COMPRESS CONCAT CONCAT_WS CONTEXT_INFO CONVERT COS COT COUNT COUNT_BIG CUME_DIST DATALENGTH \
    DATEADD DATEDIFF DATEDIFF_BIG DATEFROMPARTS DATENAME DATEPART DATETIME2FROMPARTS \
    DATETIMEFROMPARTS DATETIMEOFFSETFROMPARTS DATETRUNC DATE_BUCKET DAY DB_ID DB_NAME DECOMPRESS \
    DEGREES DENSE_RANK DIFFERENCE EDIT_DISTANCE EOMONTH EXP FIRST_VALUE FLOOR FORMAT FORMATMESSAGE \
    GETDATE GETUTCDATE GET_BIT GREATEST GROUPING HASHBYTES HOST_NAME IIF ISDATE ISJSON ISNULL \
    ISNUMERIC IS_MEMBER IS_ROLEMEMBER JSON_ARRAY JSON_MODIFY JSON_OBJECT JSON_QUERY JSON_VALUE LAG \
    LAST_VALUE LEAD LEAST LEFT LEN LOG LOG10 LOWER LTRIM MAX MIN MONTH NCHAR NEWID NTILE NULLIF \
    OBJECT_ID PARSE PARSENAME PATINDEX PERCENTILE_CONT PERCENTILE_DISC PERCENT_RANK PI POWER \
    PRODUCT QUOTENAME RADIANS RAND RANK REGEXP_COUNT REGEXP_INSTR REGEXP_LIKE REGEXP_REPLACE \
    REGEXP_SUBSTR REPLACE REPLICATE REVERSE RIGHT ROUND ROW_NUMBER RTRIM SESSION_CONTEXT SET_BIT \
    SIGN SIN SOUNDEX SPACE SQRT SQUARE STDEV STDEVP STR STRING_AGG STRING_ESCAPE STUFF SUBSTRING \
    SUM SUSER_NAME SUSER_SNAME SWITCHOFFSET SYSDATETIME SYSDATETIMEOFFSET SYSUTCDATETIME TAN \
    TIMEFROMPARTS TODATETIMEOFFSET TRANSLATE TRIM TRY_CAST TRY_CONVERT TRY_PARSE UNICODE UPPER \
    USER_ID USER_NAME VAR VARP YEAR";

/// Whether it names a view or a function of the server's catalog.
pub fn is_catalog(name: &Name) -> bool {
    let schema = name.schema.as_deref().map(str::to_ascii_lowercase);
    match schema.as_deref() {
        Some("sys" | "information_schema") => true,
        None | Some("dbo") => is_among(OLD_SYSTEM_VIEWS, &name.name.to_ascii_lowercase()),
        Some(_) => false,
    }
}

/// Whether it is a table-valued function that reads only its arguments.
pub fn is_builtin_table_function(name: &Name) -> bool {
    let functions = "OPENJSON STRING_SPLIT GENERATE_SERIES NODES";
    name.schema.is_none() && is_among(functions, &name.name.to_uppercase())
}

pub fn is_builtin_scalar_function(name: &str) -> bool {
    is_among(SCALAR_FUNCTIONS, &name.to_ascii_uppercase())
}
