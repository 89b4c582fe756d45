"""A card for what no project answers. Its words occur in any large workspace, so they are no evidence."""

from moot_core.card import Card, Skill

EVERYDAY = Card(
    "@everyday",
    "Small talk, errands and general knowledge.",
    (
        Skill(
            "small talk",
            examples=(
                "Hello there",
                "Good evening",
                "How is your day going?",
                "Thank you very much",
                "What is your name?",
                "Are you a robot?",
                "Say something funny",
                "Goodbye",
                "I am bored",
            ),
        ),
        Skill(
            "time, weather and news",
            examples=(
                "What is the time now?",
                "Which day is it?",
                "Will it rain this weekend?",
                "How is the weather outside?",
                "What are today's headlines?",
                "Who won the match last night?",
                "How are the stock markets doing?",
            ),
        ),
        Skill(
            "general knowledge",
            examples=(
                "What is the capital of Peru?",
                "Who was the first king of England?",
                "How far away is the sun?",
                "When did the Roman empire fall?",
                "Why do leaves change colour?",
                "How do volcanoes work?",
                "Which river flows through Cairo?",
                "How many people live in India?",
                "Who painted the Mona Lisa?",
            ),
        ),
        Skill(
            "daily life",
            examples=(
                "How do I cook rice?",
                "Where is the nearest pharmacy?",
                "What should I eat for dinner?",
                "How can I sleep better?",
                "Play some music",
                "Reserve a hotel room",
                "Write a story for my child",
                "Translate this into Spanish",
            ),
        ),
    ),
)
