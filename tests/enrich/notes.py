"""Pages of study notes, and photographed questions about them in another font. All are model-written."""

import textwrap

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

# Notes, then a question on them. Neighbouring topics share words on purpose.
_TOPICS = """
Photosynthesis happens in the chloroplast. Chlorophyll absorbs light, water is split, and the Calvin cycle
fixes carbon dioxide as glucose. | Why do plants need chlorophyll to turn carbon dioxide into sugar?
Respiration releases energy from glucose. Glycolysis comes first, then the Krebs cycle in the mitochondria,
which gives off carbon dioxide. | How much energy does a cell gain from glycolysis alone?
Mitosis has four phases. Chromosomes condense, line up on the spindle, and are pulled apart to give two
identical cells. | What would happen to the chromosomes if the spindle failed to form?
Meiosis makes gametes with half the chromosomes. Crossing over shuffles alleles, which is a source of
variation. | Explain why no two gametes carry the same alleles.
Enzymes are proteins with an active site. Heat denatures them, and an inhibitor competes with the substrate
for the site. | Sketch how an inhibitor changes the rate as more substrate is added.
Vaccines show the body an antigen. Lymphocytes make antibodies, and memory cells answer faster the second
time. | Why does a second dose of a vaccine produce more antibodies?
The heart has two atria and two ventricles. Valves stop blood flowing back, and the aorta carries it to the
body. | Which ventricle has the thicker wall, and what do the valves do?
The kidney filters blood in the nephron. Glucose is reabsorbed, while urea and spare water leave as urine.
| Where in the kidney is urea removed from the blood?
A neuron carries an impulse along its axon. Myelin speeds it up, and a transmitter crosses the synapse.
| Describe how a signal passes over a synapse to the next neuron.
Natural selection favours traits that help survival. Isolated populations drift apart and become species, as
the finches did. | How could one kind of finch have given rise to many species?
In a titration, acid is run from a burette into alkali until the indicator changes colour. Repeat until the
results agree. | Name a suitable indicator, and say how to read the burette.
Electrolysis splits a molten salt. Metal forms at the cathode and gas at the anode. Aluminium is made so.
| Why must the anode be replaced when aluminium is extracted?
Covalent bonds share electrons. Diamond is a giant lattice, and graphite has layers that slide and conduct.
| Why does graphite conduct electricity when diamond does not?
The Haber process makes ammonia from nitrogen and hydrogen over iron. High pressure shifts the equilibrium.
| Predict what raising the temperature does to the yield of ammonia.
Crude oil is separated by fractional distillation. Cracking breaks long alkanes into petrol and alkenes.
| Give two reasons why refineries crack long alkanes.
Isotopes differ in their neutrons. Unstable ones decay by alpha or beta radiation, with a fixed half-life.
| A radioactive isotope decays to an eighth in six days. Find its half-life.
Momentum is mass times velocity. It is conserved in every collision, but kinetic energy only in elastic ones.
| Two trolleys stick together in a collision. Is momentum conserved?
A pendulum swings with a period set by its length and by gravity. Damping shrinks the amplitude with time.
| How would the period of a pendulum differ on the Moon?
Light bends when it enters glass, which is refraction. Past the critical angle it is reflected, as in a fibre.
| Calculate the critical angle for a ray inside an optical fibre.
Current is voltage over resistance. Resistors in series add up, and in parallel the total is less than each.
| Three resistors are joined in parallel to a battery. What current flows?
A transformer has two coils on an iron core. A changing magnetic field induces a voltage in the secondary.
| Why does a transformer not work when its coils carry a steady current?
Entropy never falls in a closed system. An engine between a hot and a cold reservoir has a limited efficiency.
| What is the greatest efficiency that a heat engine can reach?
A star fuses hydrogen to helium. A massive one ends as a supernova, and leaves a neutron star or black hole.
| What is left behind after a supernova, and what decides it?
Planets move on ellipses, as Kepler found. The square of the period grows with the cube of the orbit's radius.
| Use Kepler's third law to find the radius of a satellite's orbit.
The derivative is the slope of the tangent. Use the chain rule for nested functions. At a maximum it is zero.
| Find the tangent to the curve, using the chain rule.
An integral is the area under a curve. Try substitution first, then parts. Never forget the constant.
| Evaluate the integral by means of a suitable substitution.
An eigenvector keeps its direction under a matrix. The determinant is the product of the eigenvalues.
| Show that a matrix with a zero eigenvalue has no inverse.
Bayes' theorem turns a prior into a posterior, by way of the likelihood. Rare diseases give false positives.
| A test for a rare disease is positive. What is the posterior probability?
Every integer is a product of primes in one way. Euclid's algorithm finds the greatest common divisor.
| Prove, as Euclid did, that there is no largest prime.
In a right triangle the squares of the sides add to that of the hypotenuse. Sine is opposite over hypotenuse.
| A ladder is the hypotenuse of a triangle. How high does it reach?
Quicksort splits an array around a pivot, and recurses. Mergesort is stable, but needs extra memory.
| Which choice of pivot makes quicksort slow?
A hash table puts keys in buckets. A collision is handled by chaining or probing. Resize when it fills up.
| Compare chaining with linear probing when two keys share a bucket.
A deadlock needs threads that each hold a lock and wait for another. Always take a mutex in the same order.
| Two threads each wait for a mutex. How can the deadlock be avoided?
Routers forward packets by address. TCP opens with a handshake, and sends again what was not acknowledged.
| What happens when a packet is lost during the handshake?
Inflation is a general rise in prices. The central bank raises interest rates to cool borrowing and demand.
| Discuss whether higher interest rates always bring inflation down.
A monopoly sets its price above marginal cost. Barriers keep rivals out, so a regulator may cap the price.
| Should a regulator break up a natural monopoly?
A tariff is a tax on imports. Comparative advantage says that both countries gain by specialising and trade.
| Who gains and who loses from a tariff on imported steel?
The French Revolution began with debt and hunger. The Bastille fell, and the Terror brought the guillotine.
| How far was the fall of the Bastille the start of the Terror?
The Roman republic was run by the senate and two consuls. Legions loyal to generals ended it in civil war.
| Why did the senate lose control of the legions?
The plague reached Europe by ship, carried by fleas. Labour grew scarce, wages rose, and serfdom weakened.
| Did the plague bring about the end of serfdom?
Steam engines drained mines and drove cotton mills. Canals and railways carried coal to the growing towns.
| Assess the importance of railways to the cotton industry.
The pharaohs ruled the Nile valley. Scribes wrote hieroglyphs on papyrus, and pyramids served as tombs.
| What can hieroglyphs tell us about how the pyramids were built?
Tectonic plates ride on the mantle. At a subduction zone one sinks, which causes earthquakes and volcanoes.
| Why are the deepest earthquakes found near subduction zones?
A glacier carves a wide valley by plucking and abrasion. It leaves moraine behind when the ice retreats.
| Explain how moraine shows where a glacier once ended.
A river erodes the outer bank of a meander and deposits on the inner. A cut neck leaves an oxbow lake.
| Draw the stages by which an oxbow lake forms.
A hurricane draws its energy from a warm ocean. Winds circle the calm eye, and a surge floods the coast.
| Why do hurricanes weaken after they cross the coast?
A sonnet has fourteen lines of iambic pentameter. The turn comes after the octave, or in the last couplet.
| Comment on the effect of the closing couplet in this sonnet.
A major chord has a root, a third and a fifth. A perfect cadence moves from the dominant to the tonic.
| Identify the cadence, and write out the dominant chord.
Utilitarians judge an act by the happiness that follows. Kant holds that duty binds whatever the outcome.
| Would Kant ever allow a lie that increased happiness?
Sourdough rises by wild yeast. Kneading builds gluten, and steam in the oven gives a crisp crust.
| Why does bread with little gluten fail to hold the gas from its yeast?
A contract needs an offer, acceptance and consideration. A breach lets the other party claim damages.
| Was there acceptance of the offer, and can damages be claimed?
A dog that hears a bell before food learns to salivate. Without reinforcement the response fades: extinction.
| Distinguish extinction from negative reinforcement.
"""
_words = " ".join(line + ("\n" if "|" in line and line[-1] in ".?" else "") for line in _TOPICS.splitlines())
TOPICS = [tuple(part.strip() for part in entry.split("|")) for entry in _words.split("\n") if "|" in entry]
_ASIDES = [
    "Remember to explain each step, and to give an example.",
    "This often comes up in the exam, so practise the diagram.",
    "Compare with what we did last week and find the difference.",
    "Ask why this happens, and describe what would change.",
    "Read the next chapter and answer the questions at the end.",
]


def page(text, size=(900, 700)):
    sheet = Image.new("RGB", size, (250, 248, 238))
    lines = "\n".join(textwrap.wrap(text, size[0] // 19))
    ImageDraw.Draw(sheet).multiline_text(
        (50, 50), lines, (25, 30, 70), ImageFont.load_default(32), spacing=20
    )
    return np.asarray(sheet)


def notes_page(topic):
    """The topic's notes, and two remarks that many pages have."""
    asides = np.random.default_rng(topic).choice(_ASIDES, 2, replace=False)
    return page(" ".join([TOPICS[topic][0], *asides]))


def question_photo(topic):
    """The question on a card on a desk: turned, in perspective, unevenly lit, blurred and noisy."""
    random = np.random.default_rng(1000 + topic)
    card = np.full((420, 900, 3), 245, np.uint8)
    for number, line in enumerate(textwrap.wrap(f"Question {topic % 9 + 1}. {TOPICS[topic][1]}", 34)):
        font = cv2.FONT_HERSHEY_COMPLEX | cv2.FONT_ITALIC
        cv2.putText(card, line, (40, 100 + 70 * number), font, 1.2, (20, 20, 20), 2, cv2.LINE_AA)
    corners = np.float32([(0, 0), (900, 0), (900, 420), (0, 420)])
    turn = cv2.getRotationMatrix2D((450, 210), random.choice([-1, 1]) * random.uniform(4, 15), 1)
    placed = cv2.transform(corners[None], turn)[0] + (190, 270) + random.uniform(-45, 45, (4, 2))
    warp = cv2.getPerspectiveTransform(corners, np.float32(placed))
    photo = cv2.warpPerspective(card, warp, (1280, 960), borderValue=random.uniform(50, 140, 3).tolist())
    lit = cv2.GaussianBlur(photo, (0, 0), 1.2) * np.linspace(*random.uniform(0.6, 1, 2), 1280)[:, None]
    return np.uint8(np.clip(lit + random.normal(0, 4, lit.shape), 0, 255))
