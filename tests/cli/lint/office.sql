CREATE TABLE Teams (Id int IDENTITY PRIMARY KEY, Title nvarchar(50), Budget money)
CREATE TABLE People (
    Id int IDENTITY PRIMARY KEY, TeamId int REFERENCES Teams, Name nvarchar(50), Salary money,
    Bonus money, Resume xml, Home geography
)
CREATE TABLE PeopleArchive (Id int PRIMARY KEY)
CREATE TABLE Badges (PeopleId int PRIMARY KEY)
CREATE TABLE Desks (Id int PRIMARY KEY, PersonId int UNIQUE REFERENCES People)
CREATE TABLE Phones (Id int PRIMARY KEY, PersonId int REFERENCES People, IsMain bit, IsLost bit)
CREATE TABLE Rates (Id int PRIMARY KEY, PersonId int REFERENCES People, Starts date, Ends date)
CREATE TABLE Reviews (Id int PRIMARY KEY)
CREATE TABLE Keys (
    Exact varchar(5) COLLATE Latin1_General_CS_AS CHECK (Exact IN ('Front', 'Back')),
    Loose varchar(5) CHECK (Loose IN ('Front', 'Back'))
)
CREATE SYNONYM Staff FOR dbo.People
CREATE SYNONYM Marks FOR dbo.Reviews
GO
CREATE VIEW Directory AS SELECT p.Name, p.Bonus, f.Id AS PhoneId FROM People p JOIN Phones f ON f.PersonId = p.Id
GO
CREATE VIEW Imported AS SELECT t.Id AS TeamId, x.* FROM Teams t, Other.dbo.Things x
GO
CREATE VIEW Pay AS SELECT * FROM People
GO
CREATE FUNCTION Members(@team int, @most int = 9) RETURNS TABLE AS RETURN SELECT Id, TeamId, Name FROM People WHERE TeamId = @team
GO
CREATE FUNCTION Doors() RETURNS @doors TABLE (Side varchar(5)) BEGIN INSERT @doors SELECT Loose FROM Keys RETURN END
GO
CREATE FUNCTION Size(@team int) RETURNS int BEGIN RETURN (SELECT COUNT(*) FROM People WHERE TeamId = @team) END
GO
CREATE FUNCTION Trim(@text varchar(9)) RETURNS varchar(9) BEGIN RETURN LTRIM(@text) END
GO
CREATE SYNONYM Crew FOR dbo.Members
GO
