"""The words that the sample is made of. Some belong to two sectors, as they do in real news."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Subject:
    trades: list[str]
    """The middle of a company's name. Empty for news that is in no sector."""
    things: list[str]
    events: list[str]
    worries: list[str]


def _subject(*lists: str) -> Subject:
    return Subject(*([phrase.strip() for phrase in phrases.split(",") if phrase] for phrases in lists))


SECTORS = {
    "Airlines": _subject(
        "Airways, Air, Aviation",
        "long-haul routes, cabin crew, landing slots, narrow-body jets, ticket prices, the winter timetable,"
        "the cargo fleet, passenger numbers, the airport hub",
        "adds transatlantic flights, grounds part of its fleet, settles with pilots, orders new aircraft,"
        "cuts fares, cancels weekend departures",
        "fuel prices, air traffic delays, a strike at the terminal, weak holiday bookings, engine inspections",
    ),
    "Automobiles": _subject(
        "Motors, Automotive, Trucks",
        "electric cars, the assembly line, dealer stocks, pickup sales, battery packs, hybrid models,"
        "the gearbox plant, showroom discounts, driver assistance software",
        "recalls saloons over faulty brakes, unveils a compact hatchback, idles an assembly plant,"
        "delivers more vehicles, extends warranties, retools a factory",
        "a chip shortage, emissions rules, steel tariffs, dearer car loans, engine inspections",
    ),
    "Banking": _subject(
        "Bancorp, Savings, Trust",
        "mortgage lending, customer deposits, the branch network, loan losses, capital ratios, credit cards,"
        "net interest income, wealth management, the payments software",
        "passes a stress test, raises savings rates, sets aside more for bad loans, closes branches,"
        "tightens lending, is fined over laundering checks",
        "interest rates, rising defaults, new capital rules, a slow housing market, dearer car loans",
    ),
    "Mining": _subject(
        "Minerals, Resources, Metals",
        "copper output, the open pit, ore grades, the smelter, gold reserves, lithium deposits,"
        "the tailings dam, exploration drilling, iron ore cargoes",
        "reopens a nickel mine, strikes a rich seam, halts work underground, wins an exploration permit,"
        "ships its first concentrate, sinks a new shaft",
        "metal prices, higher royalties, flooding at the site, steel tariffs, environmental permits",
    ),
    "Oil and gas": _subject(
        "Petroleum, Energy, Resources",
        "crude output, the offshore platform, refinery margins, the gas pipeline, shale wells, proven reserves,"
        "liquefied gas cargoes, exploration drilling, diesel stocks",
        "finds oil in deep water, shuts a refinery, signs a gas supply deal, wins an exploration permit,"
        "pumps more barrels, contains a spill",
        "fuel prices, output quotas, emissions rules, a windfall tax, environmental permits",
    ),
    "Pharmaceuticals": _subject(
        "Therapeutics, Pharma, Labs",
        "the cancer drug, clinical trials, vaccine doses, generic medicines, the drug pipeline, patient enrolment,"
        "insulin supplies, antibody research, prescription sales",
        "wins approval for a new treatment, stops a late-stage trial, recalls tablets, licenses a vaccine,"
        "reports fewer side effects, defends a patent",
        "patent expiries, price controls on medicines, a safety review, hospital budgets, slow approvals",
    ),
    "Retail": _subject(
        "Stores, Markets, Outfitters",
        "same-store sales, online orders, the grocery aisles, own-brand clothing, loyalty cards, home delivery,"
        "the branch network, seasonal discounts, warehouse stocks",
        "opens more supermarkets, cuts prices for shoppers, has a strong Christmas, closes high street shops,"
        "trials self-service checkouts, clears unsold stock",
        "weak consumer spending, shoplifting, higher rents, food inflation, shipping costs",
    ),
    "Semiconductors": _subject(
        "Microsystems, Silicon, Labs",
        "memory chips, wafer output, the foundry, graphics processors, lithography tools, data centre orders,"
        "transistor designs, sensors for cars, the packaging plant",
        "unveils a faster processor, builds a wafer fab, improves chip yields, wins a smartphone order,"
        "defends a patent, retools a factory",
        "a chip shortage, export controls, a glut of memory, weak computer sales, shipping costs",
    ),
}

OFF_TOPIC = [
    _subject(
        "",
        "the cup final, the second half, season tickets, the transfer window, the home crowd, the league table",
        "wins the derby, appoints a new coach, loses on penalties, hosts the marathon",
        "injuries, a run of defeats, ticket prices, a waterlogged pitch",
    ),
    _subject(
        "",
        "the council budget, postal votes, the coalition, school places, the mayor's campaign, opinion polls",
        "goes to the polls, elects a new mayor, debates a housing bill, delays a referendum",
        "low turnout, food inflation, hospital budgets, a split in the ruling party",
    ),
    _subject(
        "",
        "the river level, overnight frost, flood defences, the weekend forecast, coastal roads, rescue teams",
        "braces for a storm, has its hottest day, clears heavy snow, lifts a flood warning",
        "high winds, a long drought, air traffic delays, more rain",
    ),
    _subject(
        "",
        "the film festival, a new gallery, the youth orchestra, the poetry prize, the summer programme",
        "restores its old theatre, honours a novelist, stages an opera, opens a museum",
        "cuts to arts funding, higher rents, smaller audiences, a leaking roof",
    ),
]

NAME_STARTS = "Ald Brev Cal Dorn Elv Farr Gal Hesk Ilm Jor Kest Lum Marn Nerr Osk Pell Quen Ravl Sev Torv".split()  # noqa: SIM905
NAME_ENDS = "adine anth brook edale ering essa holt ington ivar mere onne ovia quist uria wick yard".split()  # noqa: SIM905
LEGAL_SUFFIXES = ["Inc", "Corp", "Ltd", "PLC", "AG", "SA", "NV"]
SOURCES = ["Example Wire", "Example Daily", "Example Markets"]

CORPORATE_EVENTS = [
    "names a new finance chief",
    "raises its dividend",
    "beats profit forecasts",
    "warns on earnings",
    "plans a share buyback",
    "is to cut jobs",
    "sells a minority stake",
]
CORPORATE_SENTENCES = [
    "{name} shares moved {number} percent in early trading.",
    "Revenue for the quarter was {number} million dollars, close to what analysts expected.",
    "The board of {name} will put the plan to shareholders next month.",
    "{name} employs about {number} thousand people, most of them near {town}.",
    "The company kept its outlook for the year.",
    "Net debt has fallen by {number} percent since the spring.",
]
NEUTRAL_SENTENCES = [
    "A spokesperson in {town} declined to comment.",
    "More details are expected within {number} days.",
    "The news was first reported by a paper in {town}.",
    "It is the second such announcement this year.",
]
SUBJECT_SENTENCES = [
    "Much now depends on {thing}, people close to {name} said.",
    "{name} pointed to {thing} and played down {worry}.",
    "Observers in {town} have been worried about {worry} for {number} weeks.",
    "A review of {thing} is under way.",
    "Talks about {thing} were overshadowed by {worry}.",
    "Spending on {thing} could change by {number} percent.",
]
ASIDE = "Elsewhere, attention was on {thing}."
