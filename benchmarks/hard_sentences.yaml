# Ten sentences for each kind of error, written and labelled by a model. Only the bracketed arguments are checked.
title case:
  - "[ARG0: Council] [V: Backs] [ARG1: New Cycle Lanes] Despite Protests"
  - "[ARG0: Storm] [V: Batters] [ARG1: Coastal Towns] Overnight"
  - "[ARG0: Airline] [V: Cuts] [ARG1: Flights] As Fuel Prices Soar"
  - "[ARG0: Farmers] [V: Block] [ARG1: Roads] In Row Over Subsidies"
  - "[ARG0: Museum] [V: Returns] [ARG1: Bronze Statues] To Nigeria"
  - "[ARG0: Judge] [V: Fines] [ARG2: Mining Firm] For River Spill"
  - "[ARG0: Army] [V: Flies] [ARG1: Doctors] To Flooded Villages"
  - "[ARG0: Hackers] [V: Target] [ARG1: Hospitals] In Three States"
  - "[ARG0: Bank] [V: Names] [ARG1: New Chief] After Scandal"
  - "[ARG0: Charity] [V: Trucks] [ARG1: Water] To Refugee Camps"
split quotation:
  - '"[ARG1: The tide is turning]," [V: said] [ARG0: the skipper], "[C-ARG1: and we must leave now]."'
  - '"[ARG1: If you ask me]," [ARG0: she] [V: said], "[C-ARG1: the plan will never work]."'
  - '"[ARG1: I have seen the letter]," [V: replied] [ARG0: the clerk], "[C-ARG1: but I cannot show it to you]."'
  - '"[ARG1: Prices are rising]," [ARG0: the minister] [V: told] reporters, "[C-ARG1: and wages are not]."'
  - '"[ARG1: Come in]," [V: whispered] [ARG0: Martha], "[C-ARG1: and shut the door behind you]."'
  - '"[ARG1: We lost the match]," [ARG0: the coach] [V: admitted], "[C-ARG1: because we stopped running]."'
  - '"[ARG1: The bridge is old]," [V: explained] [ARG0: the engineer], "[C-ARG1: so heavy lorries go round]."'
  - '"[ARG1: When the rain stops]," [V: said] [ARG0: his father], "[C-ARG1: we will mend the roof]."'
  - '"[ARG1: Nobody was hurt]," [ARG0: a spokesman] [V: added], "[C-ARG1: although two cars were destroyed]."'
  - '"[ARG1: You are wrong]," [V: cried] [ARG0: the boy], "[C-ARG1: and I can prove it]!"'
aspectual verb:
  - "Paint will soon [V: begin] [ARG1: to peel], so that the whole wall must be stripped."
  - "Once the dough is warm, it [V: starts] [ARG1: to rise]."
  - "The glacier [V: continued] [ARG1: to shrink], although the winter was cold."
  - "Iron [V: begins] [ARG1: to rust], and the hinge must then be replaced."
  - "After a week the seedlings [V: began] [ARG1: to wilt]."
  - "The engine [V: ceased] [ARG1: to turn], and the boat drifted towards the rocks."
  - "Investors have [V: started] [ARG1: to worry about the debt]."
  - "The cells then [V: begin] [ARG1: to divide], which doubles the size of the colony."
  - "Fruit will quickly [V: start] [ARG1: to rot], so the crates should be kept cool."
  - "The old dog [V: kept] [ARG1: barking at the gate]."
split particle:
  - "Mara [V: put] [ARG1: her boots] on."
  - "He [V: tried] [ARG1: the new software] out."
  - "They [V: called] [ARG1: the wedding] off."
  - "Please [V: switch] [ARG1: the heater] off."
  - "The tailor [V: took] [ARG1: the trousers] in."
  - "She [V: looked] [ARG1: the word] up."
  - "We [V: handed] [ARG1: our essays] in."
  - "Omar [V: tried] [ARG1: the helmet] on."
  - "The cook [V: threw] [ARG1: the leftovers] away."
  - "I [V: thought] [ARG1: the offer] over."
technical verb:
  - "Akt activates mTOR, and [ARG0: p300] [V: acetylates] [ARG1: FOXO1]."
  - "[ARG0: Parkin] [V: ubiquitinates] [ARG1: mitofusin] on damaged mitochondria."
  - "[ARG0: DNMT1] [V: methylates] [ARG1: the daughter strand]."
  - "[ARG0: PP2A] [V: dephosphorylates] [ARG1: ERK2], and SIRT1 deacetylates p65."
  - "[ARG0: Ubc9] [V: sumoylates] [ARG1: RanGAP1]."
  - "[ARG0: The enzyme] [V: hydroxylates] [ARG1: two proline residues]."
  - "JAK2 binds the receptor, and [ARG0: DHHC3] [V: palmitoylates] [ARG1: PSD95]."
  - "[ARG0: The compiler] [V: vectorizes] [ARG1: the inner loop]."
  - "[ARG0: The surgeon] [V: debrided] [ARG1: the wound]."
  - "[ARG0: USP7] [V: deubiquitinates] [ARG1: PTEN] in the nucleus."
