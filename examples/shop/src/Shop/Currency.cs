namespace Shop;

public enum Currency : short
{
    CanadianDollar = 124,
    CzechKoruna = 203,
    Tenge = 398,
    SwissFranc = 756,
    PoundSterling = 826,
    UsDollar = 840,
    Euro = 978,
    Zloty = 985,
}
