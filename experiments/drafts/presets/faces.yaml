format: 2
title: Real face or synthetic?
summary: Look at faces for a moment, and say which ones a computer made.
recruiter: prolific
consent: |
  You will look at faces, and judge whether each is a photograph of a real person or was made by a computer.
  You will also give your first impression of some other faces.

  We store your answers, how long they took and how the {many} were shown. We do not store your IP address.
  Answers may be published, without anything that identifies you.

  You must be 18 or older. Taking part is voluntary. You can withdraw at any time, which erases your answers.
debrief: |
  This study asks how much time people need to tell real faces from synthetic ones, so some were shown for
  longer than others.

  Some of the faces that you rated for trust were synthetic too. We compare those ratings with the real faces'.
steps:
  - name: instructions
    kind: page
    title: How it works
    states_share: true
    text: |
      Say whether each face is real or synthetic. Some disappear after a second or a few, so be ready to look
      straight away: each face follows your answer to the last.
  - name: judge
    kind: block
    count: 24
    feedback: false
    within: {display_s: [1, 5, 0]}
    screens:
      - name: judge
        title: Is this face real or synthetic?
        ask: [{name: verdict, kind: real_or_fake, fake_label: Synthetic}]
  - name: first_impressions
    kind: page
    title: First impressions
    text: Now for some other faces. Say how trustworthy each one looks. There are no right or wrong answers.
  - name: rate
    kind: block
    count: 12
    screens:
      - name: rate
        title: How trustworthy does this face look?
        ask: [{name: trust, kind: scale, points: 7, labels: [Not at all, Completely]}]
analyses:
  - name: display_time
    title: More time to look makes people more accurate
    formula: correct ~ C(within_display_s, ref="1")
    family: logit
    cluster: participant,stimulus
    where: block == 'judge'
  - name: trust
    title: Synthetic faces and real ones differ in how trustworthy they look
    formula: response_trust ~ is_fake + (1 + is_fake | participant) + (1 | stimulus)
    where: block == 'rate'
