"""The colours that some painters put for those of the scene."""

from brushwork.painting.marks.kinds import Pigments

# fmt: off
VAN_GOGH = Pigments(
    white="ece8b4", silver="b4ccb8", grey="6c8ca4", slate="34507c", black="141c30", sky="84b0cc", blue="3860ac",
    navy="203878", teal="389488", lime="b4b43c", green="50883c", forest="204434", yellow="f0c420", sand="e0b848",
    brown="a8702c", umber="4c3830", orange="e48c1c", red="c0341c", pink="dc9c94", violet="5858a4", skin="fff8dc",
    on_skin=0.25,
)
MONET = Pigments(
    white="f0e8dc", silver="c4c0d0", grey="8c90b0", slate="586488", black="303c54", sky="acc4dc", blue="6c90c0",
    navy="445c8c", teal="60a09c", lime="b0b870", green="68945c", forest="38604c", yellow="e8cc64", sand="dcbca0",
    brown="a47c6c", umber="645060", orange="e09458", red="cc4c38", pink="e0a4b0", violet="9080b8", skin="fff8f0",
    on_skin=0.3, blend=0.11, nuance=0.5,
)
CEZANNE = Pigments(
    white="d8d8c8", silver="a9b6b4", grey="7d8890", slate="48545e", black="1e242c", sky="93aebc", blue="5c7ea4",
    navy="34486a", teal="558a80", lime="a4a460", green="567c50", forest="2c4a3c", yellow="d8ac48", sand="d4a868",
    brown="a86c38", umber="54403a", orange="d47c34", red="b04428", pink="cc9484", violet="70688c", skin="f8f0e0",
    on_skin=0.35,
)
GAUGUIN = Pigments(
    white="dcc88c", silver="b8a094", grey="70747c", slate="38485c", black="181c24", sky="8098a8", blue="40588c",
    navy="28345c", teal="34705c", lime="789040", green="347040", forest="1c4434", yellow="dca828", sand="d09840",
    brown="a8542c", umber="50302c", orange="d0642c", red="a82c24", pink="c87484", violet="684878", skin="f0dcb0",
    on_skin=0.25, blend=0.08,
)
MATISSE = Pigments(
    white="f0e6d0", silver="e4a8ac", grey="74a894", slate="50549c", black="1a1a22", sky="94c4bc", blue="4470b8",
    navy="2c4088", teal="2c9880", lime="d8b83c", green="409058", forest="1c604c", yellow="f4c428", sand="eca868",
    brown="cc4830", umber="70303c", orange="e87028", red="d02c20", pink="e47c94", violet="8858a0", skin="fff0dc",
    blend=0.055, nuance=0.25,
)
REMBRANDT = Pigments(
    white="f8e0a4", silver="c09c58", grey="6c502a", slate="30220f", black="0e0905", sky="847650", blue="46422e",
    navy="1e1c14", teal="48482c", lime="80682c", green="4a401a", forest="221c0c", yellow="d0a03c", sand="b88c48",
    brown="70421c", umber="341c0c", orange="b46420", red="8c2410", pink="a85c3c", violet="4c3024", skin="ffe8c0",
    on_skin=0.4, blend=0.13,
)
UKIYO_E = Pigments(
    white="f0e5c8", silver="dcd2b4", grey="a4ac9c", slate="5c747c", black="1e2430", sky="b4cbc4", blue="5488a4",
    navy="28507c", teal="6a9c94", lime="b8b880", green="749468", forest="3c6050", yellow="e4c66c", sand="e6d0a0",
    brown="c4986c", umber="745848", orange="dc935c", red="c4503a", pink="e2a898", violet="8a7c98", skin="fff8e4",
    blend=0.05, nuance=0.1,
)
HOKUSAI = Pigments(
    white="f3e8cc", silver="e4d6b4", grey="94a8a4", slate="345470", black="16223c", sky="c8d4c4", blue="3c6c98",
    navy="1a3660", teal="5c8c98", lime="c0c08c", green="709480", forest="28505c", yellow="e4cc88", sand="e8d0a4",
    brown="c08c68", umber="4c4448", orange="dc9c6c", red="bc5840", pink="e4b49c", violet="6c7c9c", skin="fff8e4",
    blend=0.07, nuance=0.2,
)
HIROSHIGE = Pigments(
    white="f0e2c4", silver="e4c4a4", grey="909890", slate="4c5458", black="1c1c22", sky="a4c4c4", blue="3878a8",
    navy="1c3c6c", teal="4c948c", lime="a4b070", green="548860", forest="2c4c40", yellow="e8c858", sand="e4c488",
    brown="a87854", umber="54403c", orange="dc7c4c", red="c43c30", pink="e0948c", violet="84688c", skin="fff8e4",
    blend=0.07, nuance=0.25,
)
LAUTREC = Pigments(
    white="ecdcb4", silver="dcc898", grey="989468", slate="3c4034", black="181814", sky="e4d08c", blue="88987c",
    navy="283034", teal="6c8468", lime="c8b450", green="7c8448", forest="343c28", yellow="ecc030", sand="e4bc68",
    brown="c06c34", umber="3c2820", orange="e07028", red="c83820", pink="e0946c", violet="6c5458", skin="fff4d8",
    on_skin=0.2, blend=0.05, nuance=0.1,
)
MUCHA = Pigments(
    white="f0e4c4", silver="dccca8", grey="a4a484", slate="68685c", black="443028", sky="bcccb8", blue="7ca0a0",
    navy="4c6870", teal="749c88", lime="c0bc7c", green="8c9c68", forest="546848", yellow="e4c068", sand="e4c494",
    brown="bc8450", umber="7c4830", orange="d88c4c", red="b8543c", pink="e0ac98", violet="9c8490", skin="fff4e0",
    on_skin=0.2, nuance=0.2,
)
# fmt: on
