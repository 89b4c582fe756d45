"""The built-in agents' cards, against model-labelled questions about several sorts of repository."""

import pytest

from moot_agents.builtin.cards import CARDS
from moot_coordinator.routing.evidence import Evidence
from moot_coordinator.routing.skills import SkillRouter

QUESTIONS = {
    "code": [
        "Where is SessionMiddleware defined?",
        "where is compute_gradient defined",
        "Find the definition of the Vec3 struct",
        "What calls flushBuffer?",
        "who uses the InvoiceSerializer",
        "resolve_redirects",
        "QuerySet",
        "useAuthToken",
        "Scheduler.tick",
        "MAX_CONTENT_LENGTH",
        "How does the garbage collector work?",
        "How does checkout work?",
        "how does enemy pathfinding work",
        "How does the tax calculation work?",
        "How does authentication work?",
        "How does cookie persistence work?",
        "How does the flight booking flow work?",
        "Where do we handle webhooks from Stripe?",
        "where do we handle patient appointments",
        "Where do we handle timeouts?",
        "Where do we handle weather alerts?",
        "Where do we parse the CSV header?",
        "Where are passwords hashed?",
        "How are redirects followed?",
        "How is the learning rate decayed?",
        "Which function opens the database connection?",
        "Show me the retry logic",
        "What does the Lexer class do?",
    ],
    "docs": [
        "How do I install it on Windows?",
        "How to configure a proxy",
        "How do I set up the project locally?",
        "Which Python versions are supported?",
        "How can I enable dark mode?",
        "How do I build the Docker image?",
        "How do I send a file with a POST request?",
        "Is there a quickstart?",
        "What does the README say about authentication?",
        "What do the docs say about refunds?",
        "What do the docs say about shipping costs?",
        "What do the docs say about pagination?",
        "What is our policy on refunds?",
        "What is our retention policy?",
        "What's new in 3.0?",
        "What is the license?",
        "How do I train on my own images?",
    ],
    "security": [
        "Are there any security vulnerabilities in our authentication module?",
        "Is the file download endpoint safe?",
        "Do we have any secrets checked in?",
        "audit the admin package",
        "Any command injection in the deploy scripts?",
        "Are AWS keys leaked anywhere?",
        "Do we use insecure crypto?",
        "security review of sessions.py",
    ],
    "analyst": [
        "SELECT name, age FROM 'people.csv' WHERE age > 30",
        "select avg(fare) from trips group by vendor",
        "SELECT 1",
        "what is 1234 * 5678",
        "(3 + 4) * 12 / 7",
        "2**10",
        "Describe measurements.parquet",
        "How many customers are in customers.csv?",
        "What's in fixtures/earthquakes.json?",
        "Which month had the highest revenue in finance.xlsx?",
        "profile weather.csv",
    ],
}
TWO_PARTS = {
    "Where is the Session class defined, and how do I install the package?": {"code", "docs"},
    "Find the password reset handler and check it for vulnerabilities": {"code", "security"},
    "How does login work and is it secure?": {"code", "security"},
    "Where is the router defined? Are there any leaked tokens?": {"code", "security"},
    "Summarise orders.csv and scan for hardcoded secrets": {"analyst", "security"},
    "How do I configure the cache? Also, how many rows does hits.parquet have?": {"docs", "analyst"},
}
FOR_NOBODY = [
    "book me a flight to Paris",
    "what's the weather",
    "What's the weather in Tokyo tomorrow?",
    "Tell me a joke",
    "Order a large pepperoni pizza",
    "Who won the World Cup in 2018?",
    "Write a poem about autumn",
    "Recommend a good film for tonight",
]


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    return SkillRouter(tmp_path_factory.mktemp("vectors"))


def test_no_question_repeats_a_card_example():
    examples = {example.casefold() for card in CARDS.values() for skill in card.skills for example in skill.examples}
    assert not examples & {question.casefold() for questions in QUESTIONS.values() for question in questions}


@pytest.mark.parametrize("agent", QUESTIONS)
def test_questions_reach_their_agent(router, agent):
    # An int8 model's scores differ a little between processors, so one near miss is allowed.
    missed = [q for q in QUESTIONS[agent] if agent not in router.choose(q, CARDS, top=3).agents]
    assert len(missed) <= 1, missed


def test_most_questions_reach_one_agent_only(router):
    named = [len(router.choose(q, CARDS, top=3).agents) for questions in QUESTIONS.values() for q in questions]
    assert named.count(1) >= 0.8 * len(named)


def test_the_security_question_goes_to_security_alone(router):
    choice = router.choose(QUESTIONS["security"][0], CARDS, top=3)
    assert (choice.agents, choice.sure) == (["security"], True)


@pytest.mark.parametrize(
    ("question", "agent"),
    [
        ("What calls LoadIndex?", "code"),
        ("What calls execShell?", "code"),
        ("What happens if I forget my password?", "docs"),
        ("What if I lose my API token?", "docs"),
    ],
)
def test_a_word_of_security_does_not_start_a_scan(router, question, agent):
    assert router.choose(question, CARDS, top=3).agents == [agent]


def test_most_questions_in_two_parts_reach_both_agents(router):
    def chosen(question):
        return set(Evidence(router, lambda text, wholly: False, question, CARDS, 3).choose(None, (), ()).agents)

    missed = [question for question, agents in TWO_PARTS.items() if chosen(question) != agents]
    assert len(missed) <= 1, missed


@pytest.mark.parametrize("question", FOR_NOBODY)
def test_a_request_for_something_else_reaches_nobody(router, question):
    assert router.choose(question, CARDS, top=3).agents == []
